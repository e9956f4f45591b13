"""What the product says today, stored so that a change which was not meant is noticed."""

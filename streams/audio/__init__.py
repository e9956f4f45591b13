"""Sound from files, sound cards and the page's microphone, on its way to becoming note events."""

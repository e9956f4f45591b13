"""Surprise in the whole texture: what sounded in any voice, its harmony, how loud it was and when it came."""

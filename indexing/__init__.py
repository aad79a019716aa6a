"""What do we know, and how is it found?"""

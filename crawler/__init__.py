"""What do we fetch, and when?"""

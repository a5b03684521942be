"""Chats: what contacts write, which run or member it reaches, and the inbox."""

"""Survey a checkout's files, file them, and erase them."""

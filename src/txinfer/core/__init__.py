"""What every analysis shares. Nothing here knows about any one of them."""

"""The Channeler Ant Model: colonies that grow a region from an anthill."""

"""The method of Ugolotti et al. 2011, equation by equation."""

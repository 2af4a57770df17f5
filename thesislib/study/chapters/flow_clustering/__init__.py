"""Flow clustering: He's chapter 3 and appendix B."""

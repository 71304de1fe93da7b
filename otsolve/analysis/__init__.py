"""Questions about observed data: check, prove, verify, repair, necessity and evaluation."""

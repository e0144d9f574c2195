"""Refuses scans whose tissues would get the wrong names."""

NO_BRAIN = "no brain was found: this is not a scan of a head, or its contrast is not T1"

"""From a report to scripts that may show its bug. Nothing here runs one."""

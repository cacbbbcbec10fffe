"""The report: one offline file that is complete without JavaScript."""

"""Why a pair is as near as it is, and what is made of one picture."""

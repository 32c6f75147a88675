"""The commands of prior authorization, and the job in which a payer reviews a request."""

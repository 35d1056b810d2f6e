"""The stages of a run. Each joins the kernels to the database and writes only what differs."""

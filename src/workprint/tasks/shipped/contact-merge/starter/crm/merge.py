def merge_contacts(db, keep_id, duplicate_id):
    """Makes one contact, `keep_id`, out of the two."""
    raise NotImplementedError

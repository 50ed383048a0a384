package ticket

// Viewer is whoever made a request.
type Viewer struct {
	User    string
	IsAgent bool
}

// CanSee is true for agents, and for the person who opened the ticket.
func (v Viewer) CanSee(t Ticket) bool {
	return v.IsAgent || t.Requester == v.User
}

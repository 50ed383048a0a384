module helpdesk

go 1.24

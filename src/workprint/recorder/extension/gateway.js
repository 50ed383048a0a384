// Calls the AI gateway with the session's token.

exports.callGateway = (session, path, init) =>
  fetch(`${session.gatewayUrl}/${path}`, { ...init, headers: { ...init.headers, Authorization: `Bearer ${session.token}` } });

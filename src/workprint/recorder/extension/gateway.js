// The extension's one door to the AI gateway.

exports.callGateway = (session, path, init) =>
  fetch(`${session.gatewayUrl}/${path}`, { ...init, headers: { ...init.headers, Authorization: `Bearer ${session.token}` } });

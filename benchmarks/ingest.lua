-- For wrk. Arguments: a file of event templates, events in a request, then pairs of session id and token.
-- Requests go round the sessions, and each event has the next number of its session.
local templates, sessions, size, turn = {}, {}, 1, 0

function init(arguments)
  for line in io.lines(arguments[1]) do templates[#templates + 1] = line end
  size = tonumber(arguments[2])
  for i = 3, #arguments, 2 do
    local headers = { ["Content-Type"] = "application/json", Authorization = "Bearer " .. arguments[i + 1] }
    sessions[#sessions + 1] = { id = arguments[i], headers = headers, sent = 0 }
  end
end

function request()
  turn = turn % #sessions + 1
  local session, events = sessions[turn], {}
  for i = 1, size do
    local number = session.sent + i
    events[i] = '{"event_id":"ide-' .. number .. '","session_id":"' .. session.id .. '","sequence_no":' .. number
      .. "," .. templates[number % #templates + 1]
  end
  session.sent = session.sent + size
  return wrk.format("POST", "/api/events", session.headers, '{"events":[' .. table.concat(events, ",") .. "]}")
end

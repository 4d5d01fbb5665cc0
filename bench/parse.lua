-- For wrk: posts each line of a file in turn. wrk -s bench/parse.lua URL -- TEXTS
local requests, turn = {}, 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    local text = line:gsub('[%c"\\]', " ")
    table.insert(requests, wrk.format("POST", nil, nil, '{"text": "' .. text .. '"}'))
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

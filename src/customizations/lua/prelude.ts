/**
 * Runs one script, and is all that stands in its environment: what is not listed here does not exist for it. Where
 * Lua 5.4 differs from gopher-lua, the 5.1 that Argo CD runs, this follows gopher-lua.
 *
 * It takes the script, the object as source text, and whether the libraries are open. It returns what the script
 * returned: its type, its status and message, and whether it read the clock.
 */
export const PRELUDE = String.raw`
local source, object, openLibs = ...
local format, gsub, concat, date, now = string.format, string.gsub, table.concat, os.date, os.time
local readClock = false

-- 5.1 has one type of number. A whole one has no ".0", and any other has the fewest digits that keep its value.
local function text(value)
  if math.type(value) ~= 'float' then return value end
  if math.tointeger(value) then return format('%d', value) end
  for digits = 15, 17 do
    local written = format('%.' .. digits .. 'g', value)
    if tonumber(written) == value then return written end
  end
  return tostring(value)
end

-- "a ..__join.. b" is read from the right: __join takes b along, and then meets a.
local Join = {}
local join = setmetatable({}, Join)
function Join.__concat(left, right)
  if rawequal(left, join) then return setmetatable({ right }, Join) end
  local joined, result = pcall(function(a, b) return a .. b end, text(left), text(right[1]))
  if joined then return result end
  error(format('attempt to concatenate %s and %s', type(left), type(right[1])), 2)
end

-- A message that is built from a map must not change from one run to the next.
local function sortedPairs(map)
  if type(map) ~= 'table' then error("bad argument #1 to 'pairs' (table expected, got " .. type(map) .. ')', 2) end
  local keys, at = {}, 0
  for key in next, map do keys[#keys + 1] = key end
  table.sort(keys, function(a, b)
    if type(a) ~= type(b) then return type(a) < type(b) end
    return (type(a) == 'number' or type(a) == 'string') and a < b
  end)
  return function()
    repeat at = at + 1 until keys[at] == nil or map[keys[at]] ~= nil
    if keys[at] ~= nil then return keys[at], map[keys[at]] end
  end
end

function string.format(pattern, ...)
  local values, at = table.pack(...), 0
  pattern = gsub(pattern, '(%%[-+ #%d.]*)(.)', function(flags, verb)
    if verb == '%' then return end
    at = at + 1
    if verb == 's' or verb == 'v' then
      values[at] = text(values[at])
      return flags .. 's'
    end
    if verb == 'd' and math.type(values[at]) == 'float' then values[at] = math.modf(values[at]) end
  end)
  return format(pattern, table.unpack(values, 1, values.n))
end

function table.concat(list, ...)
  local texts = {}
  for index = 1, #list do texts[index] = text(list[index]) end
  return concat(texts, ...)
end

function table.getn(list) return #list end
table.maxn = table.getn
string.gfind, string.dump = string.gmatch, nil
math.mod = math.fmod
function math.pow(base, exponent) return base ^ exponent end
function math.log10(value) return math.log(value, 10) end

-- Always in UTC, as in Argo CD's container and in every timestamp of an object.
local clock = {}
function clock.time(t)
  if not t then
    readClock = true
    return now()
  end
  -- Years are counted from March, which puts the leap day last.
  local months = t.year * 12 + t.month - 3
  local year, month = months // 12, months % 12
  local days = year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + t.day - 719469
  return ((days * 24 + (t.hour or 12)) * 60 + (t.min or 0)) * 60 + (t.sec or 0)
end
function clock.date(pattern, time)
  return date(gsub(pattern or '%c', '^!?', '!'), math.floor(time or clock.time()))
end

local libraries = { table = table, os = clock }
if openLibs then
  libraries.string, libraries.math, libraries.coroutine = string, math, coroutine
else
  getmetatable('').__index = nil
end

local env = {
  assert = assert, error = error, getmetatable = getmetatable, ipairs = ipairs, next = next, pairs = sortedPairs,
  pcall = pcall, rawequal = rawequal, rawget = rawget, rawset = rawset, select = select, setmetatable = setmetatable,
  tonumber = tonumber, type = type, unpack = table.unpack, xpcall = xpcall, _VERSION = 'Lua 5.1', __join = join,
  print = function() end,
  tostring = function(value) return tostring(text(value)) end,
  require = function(name) return libraries[name] or error("module '" .. tostring(name) .. "' not found", 2) end,
  obj = assert(load('return ' .. object, '=obj', 't', {}))(),
}
env._G = env
for name, library in next, libraries do env[name] = library end

local script, syntaxError = load(source, '=line', 't', env)
if not script then error(syntaxError, 0) end
local results = table.pack(script())
local result = results[results.n]
if type(result) ~= 'table' then return type(result), '', '', readClock end
if next(result) == nil then return 'nil', '', '', readClock end
return 'table', env.tostring(result.status), env.tostring(result.message or ''), readClock
`;

import { COMPAT_CALLS } from './compat-calls.ts'
import { CONVERSATIONS, geminiConversation } from './conversations.ts'
import { FEATURE_SESSIONS } from './feature-sessions.ts'
import { answerTo, markOf, marksIn } from './marks.ts'
import { UPSTREAMS } from './mock-services.ts'
import { seededRandom } from './random.ts'
import { compatReader, READERS } from './read-reply.ts'

const FORMATS = ['chat', 'messages', 'responses', 'gemini']
const KINDS = [...FORMATS, ...FORMATS, 'search', 'fetch', 'mcp', 'compat', 'file', 'korean', 'documents']
/** A page in the browser takes a hundred times as long as the others. */
const APP_SHARE = 0.003

function clientBehaviour(random) {
  if (random.chance(0.03)) return { leaveAfter: random.below(60) }
  if (random.chance(0.03)) return { leaveAtByte: random.below(1500) }
  if (random.chance(0.02)) return { pauseFor: 500, leaveAfter: random.pick([300, undefined]) }
  return {}
}

/** One client session: a request, and sometimes a follow-up. Faults are reported to `find`. */
export async function runSession(number, setting, givenKind = undefined) {
  const { seed, keys, client, services, count, find, abandoned, browser } = setting
  const random = seededRandom(seed, 'visit', number)
  const kind = givenKind ?? (browser && random.chance(APP_SHARE) ? 'app' : random.pick(KINDS))
  // What a key reads over MCP is remembered up to a limit, and one key reaches that soon after the warm-up.
  const key = kind === 'mcp' ? keys.at(-1) : random.pick(keys)
  const mark = markOf(key, number)

  /** What the session may be charged for. A call with a `mark` belongs to this session alone. */
  const calls = []

  /** Returns the answer if it was complete. */
  async function ask(path, body, check) {
    const { as = key, isWhole, mayFail, read = READERS[kind], fault = 'a part that passes for the whole' } = check
    const reply = await client.send(path, `key-${as}`, body, clientBehaviour(random))
    const about = `session ${number}: ${JSON.stringify(body ?? path).slice(0, 300)} -> ${reply.status} ${reply.text.slice(-700)}`
    count('requests')
    services.markDelivered(reply.text)
    if (marksIn(reply.text).some((found) => found !== mark || as !== key)) find("another caller's data", about)
    if (reply.left) abandoned.push(...calls)
    if (reply.left) return count('clients that left')
    if (reply.lost) return find('no reply', `${reply.lost}, ${about}`)
    let answer
    try {
      answer = read(reply)
    } catch (error) {
      return find('a malformed reply', `${error.message}, ${about}`)
    }
    count(answer.error ? 'errors' : 'answers')
    if (answer.error && mayFail?.(reply) === false) find(fault, about)
    if (answer.error) return count(`${kind} errors`)
    count(`${kind} answers`)
    return isWhole(answer) ? answer : find(fault, about)
  }

  if (kind in FEATURE_SESSIONS) return FEATURE_SESSIONS[kind]({ ...setting, random, mark, key, calls, ask })

  if (!FORMATS.includes(kind)) {
    const own = random.chance(0.9)
    const query = own ? `tides ${mark}` : `harbour ${random.below(5)}`
    const url = `${random.pick(services.sites)}/asked/${mark}`
    const searches = kind === 'search' || (kind !== 'fetch' && random.chance(0.5))
    calls.push({ kind: searches ? 'searches' : 'fetches', key, mark: own || !searches ? mark : undefined })
    const input = searches ? { query } : { url }
    const params = { name: searches ? 'web_search' : 'fetch_url', arguments: input }
    const isWhole = ({ text }) => !searches || text.includes(`High tide for ${own ? mark : 'all'} is at six xv`)
    if (kind === 'mcp') return ask('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params }, { isWhole })
    if (kind !== 'compat') return ask(`/v1/${kind}`, input, { isWhole })
    const [path, bodyOf, textsIn] = random.pick(COMPAT_CALLS[searches ? 'searches' : 'fetches'])
    return ask(path, bodyOf(searches ? query : url), { isWhole, read: compatReader(textsIn) })
  }

  const long = random.chance(0.005)
  const asked = {
    model: random.pick(Object.keys(UPSTREAMS)),
    text: `Tell ${mark} ${long ? 'at length ' : ''}about the ${random.chance(0.2) ? 'common ' : ''}tides.`,
    stream: random.chance(0.6),
    search: random.chance(0.4),
    tool: random.chance(0.2),
  }
  const { path, first, next } = kind === 'gemini' ? geminiConversation(asked) : CONVERSATIONS[kind]
  const body = first(asked)
  if (asked.search) {
    calls.push({ kind: 'searches', key, mark })
    if (JSON.stringify(body).includes('common')) calls.push({ kind: 'searches', key })
  }
  const isWhole = ({ text, calls: [call] }) =>
    call ? call.input === JSON.stringify({ zone: mark }) : text.startsWith(answerTo([mark], long).join(''))
  const answer = await ask(path, body, { isWhole })
  calls.length = 0
  if (!answer || random.chance(0.7)) return undefined
  if (kind !== 'responses' || random.chance(0.7)) return ask(path, next(body, answer), { isWhole })

  const otherKey = { as: random.pick(keys.filter((other) => other !== key)), isWhole: () => false }
  return random.chance(0.5) ? ask(path, next(body, answer), otherKey) : ask(`${path}/${answer.id}`, undefined, otherKey)
}

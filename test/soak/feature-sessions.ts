import { isCitedAcross, koreanQuestion } from './korean.ts'
import { UPSTREAMS } from './mock-services.ts'
import { READERS } from './read-reply.ts'
import { FILES, holdsSentence } from './served-files.ts'
import { LEDGER_SEARCH } from './watched-folder.ts'

const DAMAGED_SHARE = 0.3
/** The statuses of a file that was fetched and could not be read. */
const UNREADABLE = [413, 415, 422, 500]

/** On a busy machine, the soak's short `fetch.timeout` may end while the browser starts. */
const TOO_SLOW = /did not respond within/

function fetchFile({ random, mark, key, services, calls, ask }, extension, keep) {
  calls.push({ kind: 'fetches', key, mark })
  const url = `${random.pick(services.sites)}/file/${mark}.${extension}${keep ? `?keep=${keep}` : ''}`
  const read = (reply) => ({ ...READERS.fetch(reply), admitsLoss: /"unread":\["|Not read/.test(reply.text) })
  return ask(
    '/v1/fetch',
    { url },
    {
      read,
      fault: extension === 'app' ? 'an app that is misread' : 'a file that is misread',
      isWhole: ({ text, admitsLoss }) => holdsSentence(text, mark) || Boolean(keep && admitsLoss),
      mayFail: ({ status, text }) => Boolean(keep) || !UNREADABLE.includes(status) || TOO_SLOW.test(text),
    },
  )
}

/** The sessions of the features that are not a format or a route. Each gets what `runSession` has set up. */
export const FEATURE_SESSIONS = {
  file(session) {
    const { random } = session
    const keep = random.chance(DAMAGED_SHARE) ? 30 + random.below(69) : undefined
    return fetchFile(session, random.pick(Object.keys(FILES)), keep)
  },

  app: (session) => fetchFile(session, 'app'),

  async korean({ random, mark, key, calls, ask, count }) {
    calls.push({ kind: 'searches', key, mark })
    const messages = [{ role: 'user', content: koreanQuestion(mark) }]
    const body = { model: random.pick(Object.keys(UPSTREAMS)), messages, web_search_options: {} }
    const check = {
      read: READERS.chat,
      fault: 'a Korean claim that is cited wrongly',
      isWhole: ({ text, message }) => text.startsWith('모릅니다') || isCitedAcross(message, mark),
    }
    const answer = await ask('/v1/chat/completions', body, check)
    if (!answer?.message.annotations?.length) return
    count('Korean answers with citations')
    calls.length = 0
    const again = [...messages, answer.message, { role: 'user', content: '다시 말해 주세요.' }]
    await ask('/v1/chat/completions', { ...body, messages: again }, check)
  },

  documents({ folder, ask }) {
    const isSound = folder.checkFromNow()
    const check = { read: READERS.search, fault: 'a document that is lost, old or half written' }
    return ask('/v1/search', LEDGER_SEARCH, {
      ...check,
      isWhole: ({ text }) => isSound(text),
      mayFail: ({ status }) => status === 503,
    })
  },
}

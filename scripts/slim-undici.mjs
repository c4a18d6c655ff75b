// What the bundle holds in place of `undici`. Its index would load fetch, WebSocket, caches and mocks, and would
// replace the dispatcher behind the global `fetch` of a program that uses our library.
import connect from 'undici/lib/api/api-connect.js'
import Dispatcher from 'undici/lib/dispatcher/dispatcher.js'

export { default as buildConnector } from 'undici/lib/core/connect.js'
export { default as Agent } from 'undici/lib/dispatcher/agent.js'
export { default as EnvHttpProxyAgent } from 'undici/lib/dispatcher/env-http-proxy-agent.js'

// The index adds this method too. A proxy's tunnel is opened with it.
Object.assign(Dispatcher.prototype, { connect })

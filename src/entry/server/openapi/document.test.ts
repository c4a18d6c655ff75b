import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { expect, test } from 'vitest'
import { startGateway } from '../../../../test/kit/gateway.ts'
import { article, site } from '../../../../test/kit/web.ts'
import { OPERATIONS } from './operations.ts'

const operations = Object.assign({}, ...Object.values(OPERATIONS))

test('the document names every route that the app has, and no other, and knows which need no key', async () => {
  const served = new Map()
  const onRoute = ({ method, url, config }) => {
    const path = url.replace(/:(\w+)/g, '{$1}').replace('/*', '/{model}')
    for (const each of [method].flat()) served.set(`${each} ${path}`, config?.open === true)
  }
  const listen = ({ fastify }) => fastify.addHook('onRoute', onRoute)
  subscribe('fastify.initialization', listen)
  const { url } = await startGateway().finally(() => unsubscribe('fastify.initialization', listen))

  const isImplied = (route) =>
    route === 'OPTIONS *' ||
    served.has(route.replace(' /', ' /v1/')) ||
    route === 'POST /v1/models/{model}' ||
    (route.startsWith('HEAD') && served.has(route.replace('HEAD', 'GET')))
  const { paths } = await (await fetch(`${url}/openapi.json`)).json()
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { security }]) => [
      `${method.toUpperCase()} ${path.replace(/:\w+$/, '')}`,
      security?.length === 0,
    ]),
  )
  expect(Object.fromEntries(described)).toEqual(Object.fromEntries([...served].filter(([route]) => !isImplied(route))))
})

test('request schemas come from the ones that the routes check with', async () => {
  const { json, text } = await (await startGateway()).send('/openapi.json')
  const bodyOf = (path) => json.paths[path].post.requestBody.content['application/json'].schema
  expect(bodyOf('/v1/fetch').required).toEqual(['url'])
  expect(bodyOf('/v1/chat/completions').properties.doornote.properties.placement.enum).toEqual(['gateway', 'provider'])
  expect(json.paths['/v1/usage'].get.parameters.map(({ name }) => name)).toEqual(['days', 'key', 'by', 'person'])
  expect(new Set(text.match(/"\$ref":"[^"]*"/g))).toEqual(new Set(['"$ref":"#/components/responses/Refusal"']))
})

test('real replies have the fields that the document gives them, and no more', async () => {
  const web = await site({ '/': article('Tides', 'High tide at the harbour is at 06:42 today, and low tide at noon.') })
  const { send } = await startGateway({ config: { fetch: { allow_hosts: [web.host] } } })
  async function check(route, body) {
    const { json } = await send(route.split(' ')[1], body)
    expect(operations[route].reply.parse(json), route).toEqual(json)
    return json
  }
  const messages = [{ role: 'user', content: 'When is high tide?' }]
  await check('POST /v1/chat/completions', { model: 'm', messages, web_search_options: {}, doornote: { trace: true } })
  await check('POST /v1/search', { query: 'tides' })
  await check('POST /v1/fetch', { url: web.url, max_content_length: 20 })
  await check('POST /v1/tools/list', {})
  const calls = [{ id: '1', function: { name: 'web_search', arguments: '{"query":"tides"}' } }]
  const { state } = await check('POST /v1/tools/run', { calls })
  await check('POST /v1/tools/cite', { text: 'High tide is at 06:42 [1].', state })
  for (const path of ['/v1/search/tools', '/v1/status', '/v1/usage', '/health']) await check(`GET ${path}`)
})

test('a route that only refuses gives the status that the document says', async () => {
  const { url } = await startGateway({ config: { keys: {} } })
  for (const [route, { status }] of Object.entries(operations).filter(([, { status }]) => status)) {
    const [method, path] = route.split(' ')
    expect((await fetch(url + path, { method })).status, route).toBe(status)
  }
})

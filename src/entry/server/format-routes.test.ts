import Fastify from 'fastify'
import { expect, test } from 'vitest'
import { routeFormat } from './format-routes.ts'

test('a route of a format reads the path and the query, and its serve side is loaded once', async () => {
  let loads = 0
  const app = Fastify()
  routeFormat(app, {}, 'example', {
    load: async () => ({ loads: ++loads }),
    routes: [
      {
        method: 'POST',
        paths: ['/v1beta/models/*'],
        handle: ({ params, query }, module) => ({ params, query, ...module }),
      },
    ],
  })
  const post = async (url) => (await app.inject({ method: 'POST', url })).json()

  await post('/v1beta/models/small:countTokens')
  expect(await post('/v1beta/models/vllm/Qwen%203:streamGenerateContent?alt=sse')).toEqual({
    params: { '*': 'vllm/Qwen 3:streamGenerateContent' },
    query: { alt: 'sse' },
    loads: 1,
  })
})

import * as z from 'zod'
import { createHttpClient } from '../../platform/http-client.ts'
import type { Connection } from './agents.ts'

const PROBE_MS = 3000
const MAX_REPLY_BYTES = 4 * 1024 * 1024

const Spec = z.object({ info: z.object({ title: z.literal('Doornote') }) })
const Model = z.object({ id: z.string() })
const Models = z.object({ data: z.array(Model) })

/** The gateway at `url`, if it is Doornote, takes the key and serves the model. With no model named, its first. */
export async function runningGateway(url: string, key: string, named?: string): Promise<Connection | undefined> {
  const http = createHttpClient({})
  const withKey = { authorization: `Bearer ${key}` }
  async function get<Reply>(schema: z.ZodType<Reply>, path: string, headers?: Record<string, string>) {
    const signal = AbortSignal.timeout(PROBE_MS)
    const reply = await http.request({ url: url + path, headers, signal, timeoutMs: PROBE_MS })
    return schema.parse(JSON.parse(await reply.text(MAX_REPLY_BYTES)))
  }

  try {
    // The port is LiteLLM's usual one too, and no other program should be handed the key.
    await get(Spec, '/openapi.json')
    const model = named ?? (await get(Models, '/v1/models', withKey)).data[0]?.id
    if (model === undefined) return undefined
    await get(Model, `/v1/models/${encodeURIComponent(model.replace(/:online$/, ''))}`, withKey)
    return { url, key, model }
  } catch {
    return undefined
  } finally {
    await http.close()
  }
}

/** Asks through the official SDK. A stream goes through its strict reader, and its events come back as `events`. */
export const asking = (stream) => async (openai, request) => {
  if (!stream) return openai.responses.create(request)
  const events = []
  const reading = openai.responses.stream(request).on('event', (event) => events.push(structuredClone(event)))
  await reading.finalResponse()
  const { response } = events.at(-1)
  const texts = response.output.flatMap((item) => (item.type === 'message' ? item.content.map(({ text }) => text) : []))
  return { ...response, output_text: texts.join(''), events }
}

export const question = { model: 'm', input: 'When is high tide?', tools: [{ type: 'web_search' }] }
export const user = (content) => ({ role: 'user', content })
export const fn = (name, more = {}) => ({
  type: 'function',
  name,
  parameters: { type: 'object', properties: {} },
  ...more,
})
export const typesOf = (items) => items.map(({ type }) => type)
export const LINK = '([tides.test](https://tides.test/harbour))'
export const SEALED = { store: false, include: ['reasoning.encrypted_content'] }

/** The error that a request is refused with. */
export const refusalOf = (asked) =>
  asked.then(
    () => Promise.reject(new Error('The request was not refused.')),
    (error) => error,
  )

export const eventsIn = (text) => [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data))

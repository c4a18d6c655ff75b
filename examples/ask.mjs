import { createDoornote } from 'doornote'

// The model comes from DOORNOTE_MODEL, such as ollama/qwen3.
const doornote = await createDoornote()
const asking = doornote.ask('When is high tide in Busan today?')
for await (const event of asking.stream()) if (event.type === 'text') process.stdout.write(event.text)
for (const { url, quote } of (await asking).citations) console.log(`\n${url}: ${quote}`)
await doornote.close()

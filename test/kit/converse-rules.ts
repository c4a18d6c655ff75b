import { createHash } from 'node:crypto'

const FIELDS =
  'messages system inferenceConfig toolConfig guardrailConfig additionalModelRequestFields additionalModelResponseFieldPaths requestMetadata performanceConfig serviceTier outputConfig'.split(
    ' ',
  )
const BLOCKS = 'text image document toolUse toolResult reasoningContent cachePoint'.split(' ')
const NAME = /^[\w-]{1,64}$/

const repeats = (values) => new Set(values).size < values.length
const each = (blocks, kind) => blocks.flatMap((block) => block[kind] ?? [])

/** Bound to the tools and the system text, as the newest models' signatures are. */
export const thinkingSignature = (text, { system = [], toolConfig }) =>
  createHash('sha256')
    .update(JSON.stringify([text, each(system, 'text'), each(toolConfig?.tools ?? [], 'toolSpec')]))
    .digest('base64')

function messageFault({ role, content }, index, messages) {
  if (role !== (index % 2 === 0 ? 'user' : 'assistant'))
    return 'A conversation must start with a user message and alternate.'
  if (!content.some((block) => !block.cachePoint)) return `The content field at messages.${index} is empty.`
  if (content[0].cachePoint) return 'There is nothing available to cache.'
  const results = each(content, 'toolResult')
  const all = [...content, ...results.flatMap((result) => result.content)]
  if (all.some((block) => Object.keys(block).length !== 1 || !BLOCKS.includes(Object.keys(block)[0])))
    return 'A block must set exactly one known key.'
  if (each(all, 'text').some((text) => text.trim() === '')) return `The text field at messages.${index} is blank.`
  if (results.some((result) => result.content.length === 0)) return 'The content field of a toolResult cannot be empty.'
  if (content.some((block) => block.document) && !content.some((block) => block.text))
    return 'A text block must be included when using documents.'
  if (each(all, 'image').some(({ format, source }) => !/^(png|jpeg|gif|webp)$/.test(format) || !source.bytes))
    return 'Invalid image.'
  const ids = (blocks) =>
    blocks
      .map(({ toolUseId }) => toolUseId)
      .sort()
      .join()
  if (ids(each(messages[index - 1]?.content ?? [], 'toolUse')) !== ids(results))
    return `Expected toolResult blocks at messages.${index}.content.`
  if (
    content
      .filter((block) => !block.cachePoint)
      .slice(0, results.length)
      .some((block) => !block.toolResult)
  )
    return 'toolResult blocks must come first.'
}

function toolFault({ toolConfig, messages }, blocks) {
  const uses = each(blocks, 'toolUse')
  if (!toolConfig)
    return uses.length > 0 && 'The toolConfig field must be defined when using toolUse and toolResult content blocks.'
  const specs = each(toolConfig.tools, 'toolSpec')
  const names = specs.map(({ name }) => name)
  const ids = uses.map(({ toolUseId }) => toolUseId)
  const [choice = 'auto'] = Object.keys(toolConfig.toolChoice ?? {})
  if (toolConfig.tools.length === 0) return 'toolConfig.tools must have a length of 1 or more.'
  if (![...names, ...ids, ...uses.map(({ name }) => name)].every((name) => NAME.test(name)))
    return 'A name or id failed to satisfy its pattern.'
  if (repeats(names) || repeats(ids)) return 'Tool names and toolUse ids must be unique.'
  if (specs.some(({ description, inputSchema }) => description === '' || inputSchema.json.type !== 'object'))
    return 'Invalid toolSpec.'
  if (uses.some(({ input }) => typeof input !== 'object')) return 'The input of a toolUse must be a JSON object.'
  if (!['auto', 'any', 'tool'].includes(choice)) return 'Unknown kind of choice.'
  if (choice === 'tool' && !names.includes(toolConfig.toolChoice.tool.name)) return 'The chosen tool was not found.'
  return messages.at(-1).content.some((block) => block.toolUse) && 'The last toolUse has no result.'
}

function claudeFault(body, model, blocks) {
  const { thinking } = body.additionalModelRequestFields ?? {}
  const { maxTokens = 4096, temperature, topP } = body.inferenceConfig ?? {}
  const isForced = body.toolConfig?.toolChoice && !body.toolConfig.toolChoice.auto
  const thoughts = each(each(blocks, 'reasoningContent'), 'reasoningText')
  if (thoughts.some(({ text, signature }) => signature !== thinkingSignature(text, body)))
    return 'Invalid `signature` in `thinking` block: it is bound to a different conversation.'
  if (temperature !== undefined && topP !== undefined)
    return '`temperature` and `top_p` cannot both be specified for this model.'
  if (isForced && /(opus|sonnet)-5-5|fable-5-[12]/.test(model))
    return 'tool_choice: forcing is not supported by this model.'
  if (thinking?.type !== 'enabled') return thinking?.budget_tokens && 'budget_tokens: Extra inputs are not permitted'
  // These messages match no automatic repair, so a request that causes one fails the test.
  if (isForced) return 'A budget cannot be used when a tool is forced.'
  if (!(thinking.budget_tokens >= 1024 && thinking.budget_tokens < maxTokens))
    return 'The budget must be 1024 or more, and below the limit.'
  if (temperature !== undefined && temperature !== 1) return 'With a budget, sampling cannot be changed.'
  const asked = body.messages.findLastIndex(({ role, content }) => role === 'user' && !content[0].toolResult)
  const opening = body.messages[asked + 1]?.content[0]
  return opening && !opening.reasoningContent && 'With a budget, the turn must open with a signed block.'
}

function novaFault({ toolConfig, inferenceConfig, outputConfig }, model) {
  const specs = each(toolConfig?.tools ?? [], 'toolSpec')
  const limit = model.includes('nova-2') ? 65535 : 10000
  if (inferenceConfig?.maxTokens > limit) return `The maximum tokens you requested exceeds the model limit of ${limit}.`
  if (outputConfig) return "This model doesn't support the outputConfig field."
  if (specs.some(({ strict }) => strict)) return "This model doesn't support the strict field."
  if (toolConfig?.tools.some((tool) => tool.cachePoint)) return 'Malformed input request: extraneous key in tools.'
  const roots = specs.flatMap(({ inputSchema }) => Object.keys(inputSchema.json))
  return (
    roots.some((key) => !['type', 'properties', 'required'].includes(key)) &&
    'Malformed input request: unexpected key at the root of a schema.'
  )
}

function openModelFault({ toolConfig, messages, additionalModelRequestFields: more }, model, blocks, streams) {
  const choice = toolConfig?.toolChoice
  if (more?.thinking || blocks.some((block) => block.cachePoint || block.reasoningContent || block.toolResult?.status))
    return 'Malformed input request.'
  if (choice?.tool || (choice?.any && model.includes('llama')))
    return `This model doesn't support the toolConfig.toolChoice.${Object.keys(choice)} field.`
  if (toolConfig && streams) return "This model doesn't support tool use in streaming mode."
  const mixes = ({ content }) => content[0].toolResult && content.some((block) => !block.toolResult)
  return messages.some(mixes) && 'Conversation blocks and tool result blocks cannot be provided in the same turn.'
}

/** What Bedrock would refuse in this request to this model. */
export function faultIn(body, model, streams) {
  const { messages, system = [], inferenceConfig: { temperature = 0, maxTokens = 1 } = {}, toolConfig } = body
  const unknown = Object.keys(body).find((key) => !FIELDS.includes(key))
  if (unknown) return `Malformed input request: extraneous key [${unknown}]`
  if (!messages?.length) return 'A conversation must start with a user message.'
  if (system.some(({ text, cachePoint }) => !cachePoint && !text?.trim())) return 'The system field is blank.'
  if (temperature > 1 || maxTokens < 1) return 'A value of inferenceConfig is out of range.'
  const blocks = messages.flatMap(({ content }) => content)
  const documents = each(blocks, 'document').map(({ name }) => name)
  if (repeats(documents) || documents.some((name) => !/^([a-zA-Z0-9()[\]-] ?)+$/.test(name)))
    return 'Invalid or repeated document name.'
  if (each([...(toolConfig?.tools ?? []), ...system, ...blocks], 'cachePoint').length > 4)
    return 'A maximum of 4 points may be provided.'
  if (toolConfig?.tools.some((tool) => tool.systemTool) && !/^us\.amazon\.nova-(2|premier)/.test(model))
    return "This model doesn't support the systemTool field."
  const familyFault = model.includes('claude') ? claudeFault : model.includes('nova') ? novaFault : openModelFault
  return (
    messages.map(messageFault).find(Boolean) || toolFault(body, blocks) || familyFault(body, model, blocks, streams)
  )
}

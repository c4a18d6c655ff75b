/** What Google's `generateContent` refuses, from its SDK's types and its documented errors. */

const KNOWN = {
  body: 'contents systemInstruction tools toolConfig generationConfig safetySettings cachedContent serviceTier store',
  generationConfig:
    'maxOutputTokens temperature topP topK seed stopSequences candidateCount presencePenalty frequencyPenalty responseMimeType responseSchema responseJsonSchema responseModalities thinkingConfig',
  thinkingConfig: 'includeThoughts thinkingBudget thinkingLevel',
  tool: 'functionDeclarations googleSearch urlContext codeExecution googleMaps',
  declaration: 'name description parameters parametersJsonSchema',
  part: 'text thought thoughtSignature inlineData fileData functionCall functionResponse toolCall toolResponse',
}
const SKIP = 'skip_thought_signature_validator'

const camelCase = (name) => name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase())

function unknownName(kind, objects) {
  const known = KNOWN[kind].split(' ')
  const name = objects.flatMap((each) => Object.keys(each ?? {})).find((key) => !known.includes(camelCase(key)))
  return name && `Invalid JSON payload received. Unknown name "${name}": Cannot find field.`
}

function faultInTools({ tools = [], toolConfig, generationConfig }) {
  const functions = tools.flatMap((tool) => tool.functionDeclarations ?? [])
  const { mode, allowedFunctionNames: allowed = [] } = toolConfig?.functionCallingConfig ?? {}
  if (functions.some(({ name }) => !/^[a-z_][\w.:-]{0,127}$/i.test(name))) return 'Invalid function name.'
  if (mode && functions.length === 0) return 'Function calling config is set without function_declarations.'
  if (allowed.some((name) => !functions.some((each) => each.name === name))) return 'Unknown allowed function name.'
  if (functions.length > 0 && tools.some((tool) => tool.googleSearch) && !toolConfig?.includeServerSideToolInvocations)
    return 'Please enable tool_config.include_server_side_tool_invocations to use Built-in tools with Function calling.'
  if (mode === 'ANY' && generationConfig?.responseMimeType === 'application/json')
    return "Forced function calling (ANY mode) with a response mime type: 'application/json' is unsupported"
  return unknownName('tool', tools) ?? unknownName('declaration', functions)
}

/** Google reads the model's contents in a row as one, which is how its SDKs keep a streamed answer. */
export function byTurn(contents) {
  const turns = []
  for (const { role, parts } of contents) {
    if (role === 'model' && turns.at(-1)?.role === role) turns.at(-1).parts.push(...parts)
    else turns.push({ role, parts: [...parts] })
  }
  return turns
}

function faultInCalls(contents, signatures) {
  const turnStart = contents.findLastIndex(({ role, parts }) => role !== 'model' && !parts[0].functionResponse)
  for (const [at, { parts }] of contents.entries()) {
    const calls = (contents[at - 1]?.parts ?? []).flatMap((part) => part.functionCall ?? [])
    const responses = parts.flatMap((part) => part.functionResponse ?? [])
    if (calls.map(({ id, name }) => id + name).join() !== responses.map(({ id, name }) => id + name).join())
      return 'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.'
    if (responses.some(({ response }) => typeof response !== 'object'))
      return 'Invalid value at function_response.response'
    const first = parts.find((part) => part.functionCall)
    if (first && at > turnStart && !first.thoughtSignature) return 'Function call is missing a thought_signature'
    if (parts.some(({ thoughtSignature: given }) => given && given !== SKIP && !signatures.has(given)))
      return 'Corrupted thought signature.'
  }
  return undefined
}

/** `signatures` are those that the model has handed out. */
export function faultIn(body, signatures) {
  const { contents, generationConfig } = body
  if (!contents?.length) return 'contents is not specified'
  if (contents.some(({ role = 'user' }) => !['user', 'model'].includes(role)))
    return 'Please use a valid role: user, model.'
  if (contents.some(({ parts }) => !parts?.length)) return 'contents.parts must not be empty.'
  const { thinkingConfig } = generationConfig ?? {}
  if (thinkingConfig?.thinkingLevel && thinkingConfig.thinkingBudget)
    return 'You can only set one of thinking budget and level.'
  return (
    unknownName('body', [body]) ??
    unknownName('generationConfig', [generationConfig]) ??
    unknownName('thinkingConfig', [thinkingConfig]) ??
    unknownName(
      'part',
      contents.flatMap(({ parts }) => parts),
    ) ??
    faultInTools(body) ??
    faultInCalls(byTurn(contents), signatures)
  )
}

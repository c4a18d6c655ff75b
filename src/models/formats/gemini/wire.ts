import * as z from 'zod'
import { AnyObject } from '../../../core/any-object.ts'
import { isObject, type JsonObject } from '../../../core/json.ts'
import { DomainList } from '../hosted-options.ts'

export { FORMAT } from './descriptor.ts'

/** Google takes each field in snake case too, and null for one that is not set. Its Python SDK mixes the spellings. */
export function inCamelCase(fields: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, value]) =>
      value === null ? [] : [[name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase()), value]],
    ),
  )
}

const normalized = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (isObject(value) ? inCamelCase(value) : value), schema)
const message = <Shape extends z.ZodRawShape>(shape: Shape) => normalized(z.looseObject(shape).partial())
/** One value may stand for a list of one. */
const list = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item))

const name = z.string().min(1)
const id = z.string().optional()

const media = {
  inlineData: normalized(z.looseObject({ mimeType: z.string(), data: z.string(), displayName: id })),
  fileData: normalized(z.looseObject({ mimeType: z.string().optional(), fileUri: z.string() })),
}

const Part = message({
  text: z.string(),
  thought: z.boolean(),
  thoughtSignature: z.string(),
  ...media,
  functionCall: normalized(z.looseObject({ id, name, args: AnyObject.optional() })),
  functionResponse: normalized(
    z.looseObject({ id, name, response: AnyObject.optional(), parts: list(message(media)).optional() }),
  ),
})

const Content = message({ role: z.string(), parts: list(Part) })

const Declaration = normalized(
  z.looseObject({
    name,
    description: z.string().optional(),
    parameters: AnyObject.optional(),
    parametersJsonSchema: AnyObject.optional(),
  }),
)

const Tool = message({
  functionDeclarations: list(Declaration),
  googleSearch: message({ excludeDomains: DomainList, timeRangeFilter: AnyObject, searchTypes: message({}) }),
  googleSearchRetrieval: AnyObject,
  urlContext: AnyObject,
})

const GenerationConfig = message({
  maxOutputTokens: z.int().positive(),
  temperature: z.number(),
  topP: z.number(),
  stopSequences: list(z.string()),
  candidateCount: z.int(),
  responseModalities: list(z.string()),
  responseMimeType: z.string(),
  responseSchema: AnyObject,
  responseJsonSchema: AnyObject,
  thinkingConfig: message({ includeThoughts: z.boolean(), thinkingBudget: z.int(), thinkingLevel: z.string() }),
})

export const GenerateFields = z.looseObject({
  contents: list(Content).refine((contents) => contents.length > 0, 'must not be empty'),
  systemInstruction: Content.optional(),
  tools: list(Tool).optional(),
  toolConfig: message({
    functionCallingConfig: message({ mode: z.string().toUpperCase(), allowedFunctionNames: list(z.string()) }),
  }).optional(),
  generationConfig: GenerationConfig.optional(),
  safetySettings: list(AnyObject).optional(),
  store: z.boolean().optional(),
})

export const GenerateRequest = normalized(GenerateFields)

export type GenerateRequest = z.output<typeof GenerateRequest>
export type WireContent = z.output<typeof Content>
export type WirePart = z.output<typeof Part>

export const ModelsQuery = z.object({
  pageSize: z.coerce.number().int().nonnegative().optional(),
  pageToken: z.coerce.number().int().nonnegative().default(0),
})

/** A tool as a model is told of it. */
export interface ToolDefinition {
  name: string
  description: string
  /** JSON Schema. */
  parameters: { type: 'object'; [keyword: string]: unknown }
}

export interface CallOptions {
  signal?: AbortSignal | null | undefined
}

/** The tools of one conversation, in no SDK's shape. They remember the private text that they have handed out. */
export interface Tools {
  readonly definitions: ToolDefinition[]
  has(name: string): boolean
  /** `input` is the model's arguments, as an object or as JSON. A failure is a result; only an abort rejects. */
  call(name: string, input: unknown, options?: CallOptions): Promise<{ text: string; isError: boolean }>
}

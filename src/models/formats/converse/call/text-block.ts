import type { TurnEvent } from '../../../../core/event.ts'
import type { ModelRequest } from '../../../../core/request.ts'
import { randomId } from '../../../../runtime/ids.ts'
import { LeakFilter } from '../../chat-completions/call/leak-filter.ts'
import type { ModelFamily } from './capabilities.ts'

export interface TextBlock {
  write(text: string): void
  end(): void
}

type Emit = (event: TurnEvent) => void

const FENCED = /^\s*```(?:json)?[ \t]*\n([\s\S]*)\n```\s*$/

export function openTextBlock(request: ModelRequest, family: ModelFamily, emit: Emit): TextBlock {
  const plain: TextBlock = { write: (text) => emit({ type: 'text', text }), end() {} }
  const answer = request.responseFormat ? unfenced(plain) : plain
  return family === 'claude' ? answer : withoutLeaks(request, family, answer, emit)
}

/** Converse has no JSON mode, and a model that is only asked for JSON likes to put it in a code fence. */
function unfenced(next: TextBlock): TextBlock {
  let held: string | undefined = ''
  let isFenced = false
  return {
    write(text) {
      if (held === undefined) return next.write(text)
      held += text
      if (isFenced || text.trim() === '') return
      isFenced = text.trimStart().startsWith('`')
      if (isFenced) return
      next.write(held)
      held = undefined
    },
    end() {
      if (held) next.write(FENCED.exec(held)?.[1] ?? held)
    },
  }
}

/** Nova writes its thinking into its text, and Llama its calls. */
function withoutLeaks(request: ModelRequest, family: ModelFamily, next: TextBlock, emit: Emit): TextBlock {
  let isThinking = false
  const endThinking = () => {
    if (isThinking) emit({ type: 'reasoning_end' })
    isThinking = false
  }
  const filter = new LeakFilter(
    request.toolChoice === 'none' ? [] : request.tools,
    request.responseFormat === undefined,
    {
      text(text) {
        endThinking()
        next.write(text)
      },
      reasoning(text) {
        isThinking = true
        emit({ type: 'reasoning', text })
      },
      call(name, input) {
        endThinking()
        emit({ type: 'call_start', id: `tooluse_${randomId()}`, name })
        emit({ type: 'call_delta', arguments: input })
        emit({ type: 'call_end' })
      },
    },
    family === 'nova' ? 'thinking' : 'think',
  )
  return {
    write: (text) => filter.write(text),
    end() {
      filter.end()
      endThinking()
      next.end()
    },
  }
}

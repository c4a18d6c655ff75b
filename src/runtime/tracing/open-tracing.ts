import type { Environment } from '../http-client.ts'
import type { Tracing } from './trace.ts'

/** Undefined unless the `OTEL_` variables ask for traces. Only then is the SDK loaded. */
export async function openTracing(env: Environment, onNotice?: (notice: string) => void): Promise<Tracing | undefined> {
  const read = (name: string) => env[`OTEL_${name}`]?.trim().toLowerCase() || undefined
  const hasEndpoint = read('EXPORTER_OTLP_TRACES_ENDPOINT') ?? read('EXPORTER_OTLP_ENDPOINT')
  const exporter = read('TRACES_EXPORTER') ?? (hasEndpoint ? 'otlp' : 'none')
  if (read('SDK_DISABLED') === 'true' || exporter === 'none') return undefined
  const protocol = read('EXPORTER_OTLP_TRACES_PROTOCOL') ?? read('EXPORTER_OTLP_PROTOCOL') ?? 'http/protobuf'
  if (!exporter.split(/\s*,\s*/).includes('otlp') || (protocol !== 'http/protobuf' && protocol !== 'http/json')) {
    onNotice?.('No traces are sent. Set OTEL_TRACES_EXPORTER to otlp, and the protocol to http/protobuf or http/json.')
    return undefined
  }
  return (await import('./open-telemetry.ts')).startOpenTelemetry(protocol, onNotice)
}

import type { FastifyInstance } from 'fastify'
import { serveChat } from '../formats/chat-completions/serve/serve-chat.ts'
import { routeClientLoop } from './client-loop-routes.ts'
import { routeFormat } from './format-route.ts'
import { routeMcp } from './mcp-route.ts'
import { routeMessages } from './messages-routes.ts'
import { routeOpenApi } from './openapi-route.ts'
import { routePanel } from './panel-route.ts'
import { routeResponses } from './responses-routes.ts'
import { routeStatus } from './status-routes.ts'
import { routeTools } from './tool-routes.ts'
import type { Serving } from './visit.ts'

export function addRoutes(app: FastifyInstance, serving: Serving): void {
  routeFormat(app, serving, '/chat/completions', serveChat)
  routeMessages(app, serving)
  routeResponses(app, serving)
  routeTools(app, serving)
  routeMcp(app, serving)
  routeClientLoop(app, serving)
  routeStatus(app, serving)
  routeOpenApi(app)
  routePanel(app)
}

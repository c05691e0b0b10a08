import { languageHeader, ready, translate } from "./messages.js";

function inOwnLanguage(request) {
  Object.assign(request.headers, languageHeader());
  return request;
}

await ready;
translate();
SwaggerUIBundle({ url: "openapi.json", dom_id: "#swagger", tryItOutEnabled: true, requestInterceptor: inOwnLanguage });

SwaggerUIBundle({ url: "openapi.json", dom_id: "#swagger", tryItOutEnabled: true });

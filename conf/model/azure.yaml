# A deployment on Azure OpenAI: model=azure model.name=DEPLOYMENT model.base_url=https://RESOURCE.openai.azure.com
defaults: [openai]
api_key_env: AZURE_OPENAI_API_KEY
api_version: "2024-10-21"

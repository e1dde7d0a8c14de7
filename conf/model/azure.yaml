# A deployment on Azure OpenAI: model=azure model.name=DEPLOYMENT model.base_url=https://RESOURCE.openai.azure.com/openai/v1
# That address selects Azure's v1 API. Without /openai/v1, the dated API of api_version is used.
defaults: [openai]
api_key_env: AZURE_OPENAI_API_KEY
api_version: "2024-10-21"

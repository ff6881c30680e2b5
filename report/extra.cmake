include(Embed)
modellint_embed(modellint_report InventoryStyle "${PROJECT_SOURCE_DIR}/report/inventory.css")

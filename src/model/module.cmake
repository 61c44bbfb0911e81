sluice_embed(mock_replies src/demo/mock.yaml)

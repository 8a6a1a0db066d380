"""The ablation study: which text taught the model this relation?"""

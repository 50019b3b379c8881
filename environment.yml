# conda env create -f environment.yml && conda activate lmteach && lmteach start
name: lmteach
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - ipywidgets>=7.7
  - jupyterlab>=4.2
  - matplotlib-base>=3.10
  - numpy>=1.26
  - pandas>=2.2
  - scikit-learn>=1.4
  - scipy>=1.12
  - seaborn>=0.13.2
  - statsmodels>=0.14
  - tqdm>=4.66
  - pip
  # pip adds the rest of what pyproject.toml asks for.
  - pip:
      - --editable .[lab]

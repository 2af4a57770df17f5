title: thesislib
author: the thesislib authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build]

# papermill runs the notebooks; book/_ext/executed.py swaps its copies in.
execute:
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

bibtex_bibfiles: [book/references.bib]

sphinx:
  recursive_update: true
  local_extensions:
    executed: book/_ext
    generated: book/_ext
  extra_extensions:
    - sphinx-mathjax-offline
    - sphinx_exercise
    - sphinx_proof
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  config:
    html_theme_options:
      navbar_persistent: []  # with the default, the menu button does nothing
    html_static_path: [book/_static]
    html_css_files: [book.css]
    bibtex_reference_style: author_year
    nb_render_markdown_format: myst
    myst_heading_anchors: 3
    nb_merge_streams: true
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_inherit_docstrings: false
    autodoc_default_options:
      exclude-members: set_fit_request  # added by scikit-learn
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    napoleon_use_rtype: false

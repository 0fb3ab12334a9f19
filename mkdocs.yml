site_name: mdlshape
site_description: Geometric morphometrics of 2D outlines and landmarks
site_dir: build/site
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/hooks.py]

theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [style.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - attr_list
  - mkdocs-click
  - pymdownx.highlight: { noclasses: true, pygments_style: default }
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_section_style: list
            extensions: [docs/default_values.py]
            filters:
              - "!^_"
              - "^__call__$"
              # Members that only the package's own modules use.
              - "!^(of|atlas_?|envelope|notices|notify|obstacle|term|loose_points|point_count|with_marks|with_parts)$"
              - "!_(archive|columns|observed|pictures)$|^modell?(ed_marks|_measures)$"
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Getting started:
      - About and installing: index.md
      - landmarks.md
      - outlines.md
      - photographs.md
      - other-programs.md
      - glossary.md
  - How to:
      - reading.md
      - digitising.md
      - correspondence.md
      - report.md
      - statistics.md
      - integration.md
      - classification.md
      - figures.md
      - models.md
      - population.md
      - finding.md
      - appearance.md
      - matching.md
      - warps.md
      - large-sets.md
      - published-method.md
  - Methods:
      - methods/photographs.md
      - methods/correspondence.md
      - methods/landmarks.md
      - methods/statistics.md
      - methods/quality.md
      - methods/mapper.md
      - methods/finding.md
      - methods/appearance.md
      - methods/matching.md
      - methods/warps.md
      - methods/large-sets.md
      - methods/published.md
      - benchmarks.md
  - Reference:
      - formats.md
      - results.md
      - limits.md
      - command-line.md
      - Every command's options: reference/commands.md
      - python.md
      - reference/mdlshape.md
      - reference/io.md
      - reference/plot.md
      - reference/population.md
      - reference/quality.md
      - reference/find.md
      - reference/warp.md
      - reference/distributed.md
      - reference/studies.md
      - reference/synthetic.md
  - The project:
      - changelog.md
      - architecture.md

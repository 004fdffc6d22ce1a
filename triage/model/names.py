"""What people call things, and which of those things are Python distributions."""

from packaging.utils import canonicalize_name

from triage.model.pins import PYTHON


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ALIASES = {
    "cpython": PYTHON, "py": PYTHON, "python3": PYTHON,
    "pytorch": "torch", "sklearn": "scikit-learn", "skimage": "scikit-image", "pil": "pillow",
    "cv2": "opencv-python", "yaml": "pyyaml", "bs4": "beautifulsoup4", "dateutil": "python-dateutil",
    "dotenv": "python-dotenv", "jwt": "pyjwt", "attr": "attrs",
    "pkg-resources": "setuptools", "rest-framework": "djangorestframework",
    "fitz": "pymupdf", "docx": "python-docx", "pptx": "python-pptx", "serial": "pyserial", "zmq": "pyzmq",
    "grpc": "grpcio", "google-protobuf": "protobuf", "hf-hub": "huggingface-hub",
    "matplotlib-base": "matplotlib", "msgpack-python": "msgpack", "pytables": "tables", "dask-core": "dask",
    "python-tzdata": "tzdata", "python-xxhash": "xxhash", "brotli-python": "brotli", "torchtriton": "triton",
    "imblearn": "imbalanced-learn", "skopt": "scikit-optimize", "umap": "umap-learn",
    "crypto": "pycryptodome", "mpl-toolkits": "matplotlib", "pylab": "matplotlib",
    "socketio": "python-socketio", "jose": "python-jose", "multipart": "python-multipart", "hydra": "hydra-core",
    "telegram": "python-telegram-bot", "discord": "discord-py", "googleapiclient": "google-api-python-client",
    "airflow": "apache-airflow", "faiss": "faiss-cpu", "whisper": "openai-whisper", "open-clip": "open-clip-torch",
    "newspaper": "newspaper3k", "mysqldb": "mysqlclient", "speech-recognition": "speechrecognition",
    "slugify": "python-slugify", "decouple": "python-decouple", "engineio": "python-engineio",
    "corsheaders": "django-cors-headers", "pdfminer": "pdfminer-six", "cryptodome": "pycryptodomex", "wx": "wxpython",
    "redis-py": "redis", "aws-cli": "awscli", "pywt": "pywavelets", "jinja": "jinja2",
    "django-rest-framework": "djangorestframework", "beautifulsoup": "beautifulsoup4", "opencv": "opencv-python",
}  # fmt: skip

_ABBREVIATIONS = {
    "np": "numpy", "pd": "pandas", "tf": "tensorflow", "xr": "xarray", "mpl": "matplotlib", "sns": "seaborn",
    "nx": "networkx", "tfp": "tensorflow_probability", "st": "streamlit", "gr": "gradio", "gpd": "geopandas",
    "xgb": "xgboost", "lgb": "lightgbm", "bnb": "bitsandbytes", "drf": "rest_framework",
}  # fmt: skip

# The parts of a machine that reports list beside packages, and the labels of other numbers.
_NOT_PACKAGES = _words("""
    os platform system kernel linux ubuntu debian centos rhel fedora arch alpine rocky macos osx mac darwin windows
    wsl wsl2 ios android sonoma ventura monterey sequoia cuda cudnn nccl nvcc nvidia rocm hip miopen cudatoolkit
    driver runtime toolkit gpu cpu tpu ram memory disk gcc g++ clang llvm msvc xcode libc glibc musl cmake bazel
    compiler openssl sqlite postgres postgresql mysql mariadb java jdk node nodejs npm go rust rustc cargo git
    docker kubernetes k8s helm chrome chromium firefox safari edge vscode pycharm colab conda anaconda miniconda
    mamba poetry pipenv pyenv homebrew os-release release machine processor byteorder commit build version versions
    license license-expression metadata-version http https tls ssl ip host port loss lr epoch epochs step steps
    accuracy temperature top-p dropout learning-rate time score seed size value result expected actual got mean std
    min max total rate ratio threshold alpha beta gamma scale timeout bogomips mhz stepping model section chapter
    figure table line page issue pr nginx httpd rabbitmq systemd slurm ffmpeg server cluster image firmware env
    environment api chart diffusion python-abi numpy-base pytorch-cuda pytorch-mutex llama gpt jetpack
    qt gtk tk tcl geos proj hdf5 libhdf5 libxml2 libxslt libnetcdf libjpeg zlib openblas blas lapack mkl openmp openmpi
    mpich opengl mesa llvm-openmp cublas xla mongodb kafka nixos manjaro mint suse opensuse almalinux raspbian bash
    zsh brew ruby perl dotnet pdm pixi micromamba miniforge branch tag revision device hardware browser cores
    architecture vram swap duration latency throughput speedup elapsed terraform packer vagrant podman compose
    docker-compose minikube openshift jenkins gitlab github gitea circleci travis neovim nvim vim emacs intellij ide
    editor terminal iterm powershell spark hadoop hive scala kotlin gradle maven yarn pnpm typescript react oracle
    mssql clickhouse cassandra memcached minio grafana prometheus traefik caddy haproxy iis excel libreoffice office
    matlab blender unity qgis ros tesseract poppler ghostscript imagemagick pandoc latex texlive chromedriver
    geckodriver raspberry sur catalina tahoe bookworm bullseye buster jammy focal noble freebsd gentoo pop-os
    tensorrt l4t dbr emr mistral qwen gemma phi sdxl claude gemini eks gke aks ecs openapi swagger rev
    sdl sdl2 glfw vulkan directx opencl libressl boringssl glib gstreamer libuv libpq libcurl freetype harfbuzz webkit
""")
# Where people run things. They stand beside versions as packages do: "production 2.0.1".
_PLACES = _words("""
    production prod staging stage dev development qa uat ci local locally laptop desktop workstation server
    machine box host hostname node cluster runner container docker image vm cloud colab kaggle sagemaker databricks
    lambda heroku home office env environment venv virtualenv site deployment remote macbook pc mine colleague
    coworker teammate linux windows macos mac ubuntu
""")
_ENGLISH = _words("""
    brought built chose chosen drew held knew saw sent told wrote
    a about above after again against all almost already also although always am an and another any anymore anything
    apache are around as at away back bad be became because become been before below best between both breaks broke
    broken bug bump but by called came can cannot change could current currently did do does down downgrade
    downgraded downgrades downgrading e.g each earlier edit eg either else error especially even ever every
    everything exact exactly example except fail failed failing fails feature finally fine first fix fixed for found
    from gave get give gives go goes gone good got had happens has have he her here his how however i i.e ie if in
    including initially install installed installing instead into introduced is it its jump just keep kept last
    later latest least left let like made make makes many may maybe me might more most move much must my namely near
    neither never new newer newest next no nor not note nothing now occurs of off ok old older oldest on once one
    ones only onto or originally other others our out over own package past patch per pin pinned pinning pins please
    possibly previous previously prior probably problem put ran rather really recent recently regression released
    reproduce requires return returned returns revert reverting right roll rollback run running runs said same say
    says second see set setup she should shows since so some something soon specifically stable start starts stay
    still stuck such switch tag take test tested tests than that the their them then there therefore these they
    things think this those though through throughout thus till to today too took towards tried try under unless
    unlike until up update updated updates updating upgrade upgraded upgrades upgrading upon us use used uses using
    v ver vers versus very via vs want was we went were what when where whereas whether which while who why will
    with within without work workaround worked working works would yes yesterday yet you your
    across actually affected ago along alongside anyway apparently available being beyond brought case code comes
    default dependency dependencies during former four further hence identical indeed inside itself known latter
    less library lock locked lockfile look looks lower higher major mean means minor module near need needs
    nightly number otherwise pass passes picked picks plain plus prints project pulled pulls pypi quite read reads
    releases report reported reports resolved resolves sadly seems seen series ship ships sits status third three
    myself ourselves underneath answer reason cause culprit output input install both mine ours theirs
    told two unfortunately vanilla well whatever
""")
# Only these are believed beside a bare two-part number, as in "numpy 2.0". Any name is beside "2.0.1".
_WELL_KNOWN = _words("""
    accelerate aiohttp alembic anyio attrs bitsandbytes black boto3 botocore celery click cryptography cython dask
    datasets deepspeed diffusers django evaluate fastapi flask flax fsspec gradio grpcio h5py httpcore httpx
    huggingface-hub ipython jax jaxlib jinja2 keras langchain lightning lxml markupsafe marshmallow matplotlib mypy
    networkx numba numpy onnx onnxruntime openai optimum packaging pandas peft pillow pip polars protobuf pyarrow
    pydantic pytest pyyaml ray redis requests rich safetensors scikit-image scikit-learn scipy seaborn sentencepiece
    setuptools spacy sphinx sqlalchemy starlette statsmodels streamlit sympy tensorflow timm tokenizers torch
    torchaudio torchvision tornado tqdm transformers triton trl typer urllib3 uvicorn vllm werkzeug wheel xarray
    xformers xgboost distributed pytorch-lightning
""")
# An import of one of these is taken for the package, and not for someone's own module of that name.
_POPULAR = (
    _WELL_KNOWN
    | frozenset(_ALIASES.values()) - {PYTHON}
    | _words("""
    aiobotocore aiofiles albumentations altair anndata anthropic apscheduler arrow arviz astropy asyncpg authlib
    babel bcrypt bertopic bleach bokeh cachetools catboost cattrs certifi cffi chardet chromadb cloudpickle colorama
    connexion cvxpy dash dill docutils duckdb einops email-validator eventlet faker fastai fiona flake8 flask-cors
    flask-login flask-restful flask-restx flask-sqlalchemy flask-wtf folium ftfy gensim geopandas gevent gunicorn
    gym gymnasium hdbscan hypothesis imageio importlib-metadata ipykernel ipywidgets isort itsdangerous jedi joblib
    jsonschema kornia langchain-community langchain-core langchain-openai librosa lightgbm llama-index loguru
    markdown mistune mkdocs mlflow mock moto moviepy msgpack nbconvert nbformat netcdf4 nltk numexpr omegaconf
    openpyxl optax optuna orjson paramiko passlib pendulum pint plotly plotnine prophet psutil psycopg
    pydantic-settings pygments pyjwt pylint pymc pymongo pymysql pyopenssl pyparsing pyproj pyspark
    pytorch-lightning pytz rasterio regex reportlab s3fs scanpy scrapy selenium sentence-transformers shap shapely
    six soundfile sqlmodel tables tabulate tenacity tensorboard tiktoken toml tomli torchmetrics traitlets tweepy
    twisted typing-extensions tzlocal ujson ultralytics wandb websockets wordcloud wtforms xlrd xlsxwriter yfinance
    zarr absl-py aiosqlite amqp argcomplete asgiref astroid autoawq auto-gptq awkward awscli azure-core
    azure-identity azure-storage-blob billiard biopython blinker bottleneck cartopy cftime channels
    charset-normalizer cloudpathlib contourpy croniter cupy daphne databricks-sdk dbt-core debugpy django-filter
    django-allauth django-debug-toolbar django-storages drf-spectacular drf-yasg elasticsearch emcee fastparquet
    filelock flash-attn flask-migrate freezegun gcsfs geopy google-api-core google-auth google-cloud-bigquery
    google-cloud-storage gradio-client graphene greenlet h11 h5netcdf hatchling html5lib httplib2 hypercorn idna
    importlib-resources jupyter-client jupyter-core jupyter-server jupyterlab kaleido kiwisolver kombu langgraph
    langsmith litellm llama-cpp-python llvmlite mediapipe mistralai ml-dtypes mlx mne monai more-itertools mpi4py
    multidict mxnet narwhals nibabel nilearn numcodecs numpyro oauthlib onnxruntime-gpu opencv-python-headless
    opentelemetry-api opentelemetry-sdk paddlepaddle patsy peewee pika pip-tools platformdirs playwright pluggy
    prefect prometheus-client prompt-toolkit psycopg2 psycopg2-binary pyasn1 pybind11 pycocotools pycodestyle
    pycparser pydantic-core pydub pyflakes pygame pyinstaller pyodbc pypdf pypdf2 pyqt5 pyqt6 pyside6 pytensor
    pytest-asyncio pytest-cov pytest-django pytest-mock pytest-xdist pyvista qiskit quart respx rioxarray rq
    ruamel-yaml ruff s3transfer sacrebleu sanic sentry-sdk setuptools-scm sktime sniffio snowflake-connector-python
    soupsieve sqlparse stable-baselines3 structlog tensorflow-probability textual tf-keras thinc threadpoolctl
    tifffile tomlkit torch-geometric torchao torchdata torchtext tox trimesh trio twine tzdata unsloth uvloop vtk
    waitress watchfiles weasyprint websocket-client whitenoise wrapt xxhash yarl
    tensorflow-addons tensorflow-datasets tensorflow-hub tensorflow-text ansible ansible-core yt-dlp
""")
)
# These are also everyday words, so naming one is not yet speaking of the package.
_ALSO_WORDS = _words("""
    arrow black channels click datasets distributed evaluate markdown mock packaging pip regex requests rich six
    tables wheel
""")
# People call their own modules so, and strangers have published packages under these names.
_OWN = _words("""
    api app apps common config configs constants core data dataset example examples helper helpers libs main model
    models modules project run script scripts settings setup src test tests tools train util utils
""")
# These are packages too, but a report more often names them as where or how it was run.
_ALSO_PLACES = _words("sagemaker virtualenv")
_ALSO_INSTALLERS = _words("pdm pipenv poetry")
_PLUGINS_WITHOUT_PREFIX = _words("""
    anyio dash faker flaky hydra-core hypothesis jaxtyping langsmith napari nbmake nbval pyfakefs requests-mock
    respx schemathesis syrupy time-machine torchtyping typeguard xdoctest zarr
""")


def distribution(name: str) -> str:
    """The normalised name, for what someone calls a package or imports it as."""
    normal = canonicalize_name(name.strip("._-"))
    return _ALIASES.get(normal, normal)


def may_be_package(name: str) -> bool:
    """For a label in a list of versions. `name` is normalised."""
    is_word = name in _NOT_PACKAGES or name in _ENGLISH or name in _PLACES
    return len(name) > 1 and name[0].isalpha() and not is_word


def unabbreviated(word: str) -> str:
    return _ABBREVIATIONS.get(word.lower(), word)


def is_place(word: str) -> bool:
    return word in _PLACES


def is_machine_part(name: str) -> bool:
    return name in _NOT_PACKAGES and name not in ("version", "versions", "release")


def is_well_known(name: str) -> bool:
    return name in _WELL_KNOWN or name == PYTHON


def is_popular(name: str) -> bool:
    return name in _POPULAR


def is_also_a_word(name: str) -> bool:
    return name in _ALSO_WORDS


def is_also_a_place(name: str) -> bool:
    return name in _ALSO_PLACES


def is_also_an_installer(name: str) -> bool:
    return name in _ALSO_INSTALLERS


def is_own_name(name: str) -> bool:
    return name in _OWN


def modules_of(package: str) -> set[str]:
    """The names by which it may be imported, normalised."""
    return {package, *(alias for alias, target in _ALIASES.items() if target == package)}


def plugin_distribution(name: str) -> str:
    """pytest's header drops the `pytest-` from its plugins' names."""
    normal = canonicalize_name(name)
    return normal if normal in _PLUGINS_WITHOUT_PREFIX or "pytest" in normal else f"pytest-{normal}"

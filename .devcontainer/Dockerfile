FROM debian:12
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        g++ make python3 python3-pip doctest-dev clangd-19 git openssh-client ca-certificates less \
    && ln -s /usr/bin/clangd-19 /usr/local/bin/clangd \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --shell /bin/bash learner
ENV LANG=C.UTF-8

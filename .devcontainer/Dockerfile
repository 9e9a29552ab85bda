FROM debian:12
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        g++ python3 python3-pip doctest-dev clangd git openssh-client ca-certificates less \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --shell /bin/bash learner
ENV LANG=C.UTF-8

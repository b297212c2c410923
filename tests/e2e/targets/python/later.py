"""Flawed functions whose sink runs on another thread, in another process, or after they return."""

import asyncio
import multiprocessing
import os
import queue
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

POOL = ThreadPoolExecutor(2)
JOBS = queue.Queue()
DB = sqlite3.connect(":memory:", check_same_thread=False)


def _consume():
    while True:
        text = JOBS.get()
        time.sleep(0.002)
        DB.execute(f"SELECT '{text}'")  # sql-injection sqlite3.Connection.execute from queued


threading.Thread(target=_consume, daemon=True).start()


def queued(text):
    JOBS.put(text)


def submitted(text):
    POOL.submit(os.system, "echo " + text)  # command-injection os.system


def daemon(text):
    def work():
        time.sleep(0.002)
        eval(text)  # code-injection eval

    threading.Thread(target=work, daemon=True).start()


async def task_left_pending(text):
    asyncio.create_task(asyncio.create_subprocess_shell("echo " + text))  # command-injection asyncio.create_subprocess_shell


async def loop_timer(text):
    asyncio.get_running_loop().call_later(0.002, DB.execute, f"SELECT '{text}'")  # sql-injection sqlite3.Connection.execute


def needs_a_loop(text):
    asyncio.create_task(asyncio.to_thread(os.system, "echo " + text))  # command-injection os.system


def endless_generator(text):
    yield "start"
    os.system("echo " + text)  # command-injection os.system
    while True:
        yield "more"


async def async_generator(text):
    yield "start"
    os.system("echo " + text)  # command-injection os.system


def forked(text):
    if os.fork() == 0:
        os.system("echo " + text)  # command-injection os.system


def _work(text):
    os.system("echo " + text)  # command-injection os.system from in_process


def in_process(text):
    multiprocessing.get_context("fork").Process(target=_work, args=(text,)).start()


def child_interpreter(text):
    script = "import sqlite3, sys; sqlite3.connect(':memory:').execute('SELECT ' + sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, text], env={})  # sql-injection sqlite3.Connection.execute

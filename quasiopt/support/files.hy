"Reading text, replacing a file atomically, and finding what qo ships."

(import collections.abc [Iterator]
        contextlib [contextmanager]
        os
        pathlib [Path]
        quasiopt.support.errors [LimitError QoError])

(setv PathLike (| str os.PathLike)
      MOST-TEXT-BYTES (* 256 1024 1024))


(defn #^ str read-text [#^ PathLike path]
  "Return the text of the UTF-8 file at `path`, whatever its line ends."
  (setv file (.expanduser (Path path)))
  (try
    (when (> (. file (stat) st-size) MOST-TEXT-BYTES)
      (raise (LimitError f"{path} is larger than the limit of {(>> MOST-TEXT-BYTES 20)} MB.")))
    (.read-text file :encoding "utf-8-sig")
    (except [error OSError]
      (raise (QoError f"Cannot read {path}: {error.strerror}.") :from None))
    (except [error UnicodeDecodeError]
      (setv line (+ 1 (.count error.object b"\n" 0 error.start)))
      (raise (QoError f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") :from None))))


(defn [contextmanager] #^ (get Iterator Path) replacing [#^ PathLike path]
  "Give a draft path, which takes the place of `path` only if the body succeeds."
  (setv target (Path (os.path.realpath (os.path.expanduser path)))
        draft (.with-name target f".{(.hex (os.urandom 4))}.{(cut target.name -40 None)}"))
  (try
    (.touch draft :mode (if (.exists target) (& (. target (stat) st-mode) 0o777) 0o666))
    (yield draft)
    (with [written (open draft "rb+")]
      (os.fsync (.fileno written)))
    (.replace draft target)
    (except [error OSError]
      (raise (QoError f"Cannot write {path}: {(or error.strerror error)}.") :from None))
    (finally
      (when (os.path.exists draft)
        (.unlink draft)))))


(defn #^ None write-text [#^ PathLike path #^ str text]
  "Replace the file at `path` by `text`, whole or not at all."
  (with [draft (replacing path)]
    (.write-text draft text :encoding "utf-8" :newline ""))
  None)


(defn #^ Path shipped [#^ str name]
  "Return the folder `name` of the checkout, which a wheel carries inside the package."
  (setv package (. (Path __file__) parent parent))
  (if (.exists (/ package name))
      (/ package name)
      (/ package.parent name)))

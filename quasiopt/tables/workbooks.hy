"Workbooks. calamine reads their cells. What it does not tell of formulas and merged cells is read from their XML."

(import collections.abc [Iterator]
        pathlib [Path]
        re
        typing [Any]
        xml.etree.ElementTree [ParseError fromstring]
        zipfile [BadZipFile ZipFile]
        python-calamine [CalamineError CalamineWorkbook CellError SheetTypeEnum SheetVisibleEnum]
        quasiopt.support.errors [QoError listing suggestion]
        quasiopt.tables.cells [ERROR]
        quasiopt.tables.columns [Table]
        quasiopt.tables.headers [TOP-ROWS header-row]
        quasiopt.tables.sheets [Layout Sheet text-columns]
        quasiopt.trees.values [plain-cell]
        quasiopt.trees.variables [LARGEST-INT])

(setv UNSAVED "which has no saved value. Open the workbook in a spreadsheet program and save it, or type the value in."
      ODS-TABLE "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}")


(defn #^ Table read-workbook [#^ Path file #^ str source #^ Layout layout]
  "Return the table on the named sheet of a workbook, or on the visible one with the most cells."
  (setv sheet (Sheet source "" layout))
  (try
    (setv rows (sheet-rows file sheet))
    (except [error [CalamineError BadZipFile ParseError KeyError]]
      (raise (QoError f"Cannot read {source} as a workbook: {error}") :from None)))
  (setv margin (next (gfor [i column] (enumerate (zip #* rows)) :if (any column) i) 0)
        rows (lfor row rows (cut row margin None))
        [start header] (.header sheet rows))
  (.table sheet (.named sheet header (text-columns (cut rows start None) (len header)))))


(defn #^ (get list list) sheet-rows [#^ Path file #^ Sheet sheet]
  "Return the rows, all of one length, of the sheet to be read. Tell `sheet` of its faults."
  (setv suffix (.lower file.suffix))
  (with [book (CalamineWorkbook.from-path file)]
    (setv [page cells] (chosen-sheet book sheet (!= suffix ".ods"))))
  (setv rows (lfor row cells (lfor cell row (workbook-cell cell sheet)))
        [merged unsaved] (if (= suffix ".ods")
                             (ods-features file page.name)
                             #(page.merged-cell-ranges (if (in suffix #(".xlsx" ".xlsm")) (xlsx-unsaved file page.name) []))))
  (for [[row column] unsaved]
    (setv text f"the formula in {(letters column)}{(+ row 1)}"
          (get sheet.faults text) UNSAVED)
    (.extend rows (gfor _ (range (len rows) (+ row 1)) []))
    (.extend (get rows row) (* [""] (- (+ column 1) (len (get rows row)))))
    (setv (get rows row column) text))
  (setv width (max (map len rows) :default 0))
  (for [row rows]
    (.extend row (* [""] (- width (len row)))))
  (if merged (unmerged rows merged) rows))


(defn #^ (get tuple #(Any list)) chosen-sheet [#^ Any book #^ Sheet sheet #^ bool merges]
  "Return the sheet that the user named, or the largest visible one, with its `merges` or not, and its cells."
  (setv wanted sheet.layout.sheet
        shown (dfor one book.sheets-metadata :if (= one.typ SheetTypeEnum.WorkSheet)
                    one.name (= one.visible SheetVisibleEnum.Visible))
        names (if wanted [wanted] (lfor name shown :if (get shown name) name))
        hidden (lfor name shown :if (not (get shown name)) name))
  (when (and wanted (not-in wanted shown))
    (raise (QoError f"{sheet.source} has no sheet {wanted !r}. {(suggestion wanted shown)}")))
  (setv [page cells] (max (gfor name names
                                :setv page (.get-sheet-by-name book name :load-merged-cells merges)
                                #(page (.to-python page :skip-empty-area False :preserve-errors True)))
                          :key (fn [pair] (sum (gfor row (get pair 1) (- (len row) (.count row "")))))
                          :default #(None []))
        unread (if (and hidden (not wanted)) [f"Hidden, and not read: {(listing hidden)}. Name a sheet with :sheet."] []))
  (when (or (is page None) (not cells))
    (raise (QoError (.join " " [f"{sheet.source} has no header and no rows." #* unread]))))
  (.extend sheet.notes unread)
  (when (> (len names) 1)
    (.append sheet.notes f"Of the {(len names)} sheets, the largest, {page.name !r}, was read. Name another with :sheet."))
  #(page cells))


(defn #^ (| str float) workbook-cell [#^ Any cell #^ Sheet sheet]
  "Return `cell` as text, or as a float if its spelling would depend on the decimal mark."
  (match cell
    (str) cell
    (float) (if (and (.is-integer cell) (<= (abs cell) LARGEST-INT)) (str (int cell)) cell)
    (CellError) (do (when (or sheet.layout.text (!= cell.value "#N/A"))
                      (setv (get sheet.faults cell.value) ERROR))
                    cell.value)
    _ (str (plain-cell cell))))


(defn #^ (get list list) unmerged [#^ (get list list) rows #^ list merged]
  "Return `rows` with the value of each of the `merged` ranges in all its cells, except in titles and blank rows."
  (setv filled (list (map list rows)))
  (for [[[top left] [bottom right]] merged
        ;; A cell across the whole table is a title or a footnote.
        :if (or (= left right) (any (gfor row rows (any (+ (cut row left) (cut row (+ right 1) None))))))
        row (cut filled top (+ bottom 1))
        column (range left (min (+ right 1) (len row)))]
    (setv (get row column) (get rows top left)))
  (setv start (next (gfor [i row] (enumerate rows) :if (any (gfor cell row (.strip (str cell)))) i) None)
        titles (if (is start None) 0 (header-row (lfor row (cut rows (+ start TOP-ROWS)) (list (map str row))))))
  (lfor [i row] (enumerate rows) (if (and (>= i titles) (any row)) (get filled i) row)))


(defn #^ str letters [#^ int column]
  "Return the letters that name `column`, which counts from 0."
  (+ (if (< column 26) "" (letters (- (// column 26) 1))) (chr (+ (ord "A") (% column 26)))))


(defn #^ (get Iterator (get tuple #(int int))) xlsx-unsaved [#^ Path file #^ str name]
  "Yield the row and column of each formula on the sheet `name` that has no saved value."
  (with [archive (ZipFile file)]
    (setv book (fromstring (.read archive "xl/workbook.xml"))
          link (next (gfor one (.iterfind book ".//{*}sheet") :if (= (.get one "name") name)
                           [key value] (.items one) :if (.endswith key "}id")
                           value))
          target (get (dfor one (fromstring (.read archive "xl/_rels/workbook.xml.rels")) (.get one "Id") one) link)
          xml (.read archive (+ "xl/" (re.sub "^/?xl/" "" (get target.attrib "Target"))))))
  (when (re.search rb"f[ />](?<=[<:]..)" xml)
    ;; XlsxWriter saves 0 for a formula that it cannot compute, and asks for all to be computed on opening.
    (setv stale (any (gfor one (.iterfind book "{*}calcPr") (in (.get one "fullCalcOnLoad") #("1" "true"))))
          row -1)
    (for [line (.iterfind (fromstring xml) "{*}sheetData/{*}row")]
      (setv row (- (int (.get line "r" (+ row 2))) 1)
            column -1)
      (for [cell line]
        (setv column (if (in "r" cell.attrib) (column-number (get cell.attrib "r")) (+ column 1))
              parts (dfor part cell (get (.rpartition part.tag "}") 2) (or part.text ""))
              value (.get parts "v"))
        (when (and (in "f" parts) (not-in "is" parts)
                   (or (is value None) (and (= value "") (!= (.get cell "t") "str")) (and stale (= value "0"))))
          (yield #(row column)))))))


(defn #^ int column-number [#^ str reference]
  "Return the column, counted from 0, of a `reference` such as B7."
  (- (sum (gfor [i letter] (enumerate (reversed (.rstrip reference "0123456789"))) (* (- (int letter 36) 9) (** 26 i)))) 1))


(defn #^ (get tuple #(list list)) ods-features [#^ Path file #^ str name]
  "Return the merged ranges on the sheet `name` of an ODS file, and the places of its formulas with no saved value."
  (defn #^ int count [#^ Any element #^ str what]
    (max 1 (int (.get element f"{ODS-TABLE}number-{what}" 1))))
  (with [archive (ZipFile file)]
    (setv xml (.read archive "content.xml")))
  (setv [merged unsaved] [[] []]
        row 0)
  (for [table (if (re.search rb"-spanned=|:formula=" xml) (.iter (fromstring xml) f"{ODS-TABLE}table") [])
        :if (= (.get table f"{ODS-TABLE}name") name)
        line (.iter table f"{ODS-TABLE}table-row")]
    (setv column 0)
    (for [cell line]
      (setv end #((+ row (count cell "rows-spanned") -1) (+ column (count cell "columns-spanned") -1)))
      (when (!= end #(row column))
        (.append merged #(#(row column) end)))
      (when (and (.get cell f"{ODS-TABLE}formula") (= (len cell) 0) (not (any (gfor key cell.attrib (.endswith key "value")))))
        (.append unsaved #(row column)))
      (+= column (count cell "columns-repeated")))
    (+= row (count line "rows-repeated")))
  #(merged unsaved))

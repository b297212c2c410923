<p>Hello ${param.name}</p>
<% new java.io.File("notes/" + request.getParameter("note")).delete(); %>
